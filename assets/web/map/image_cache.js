/** Decoded images by content hash. */

/** @import {Source} from "../types.js" */

const MAX_IMAGE_COUNT = 48;

export class ImageCache {
  #source;
  /** @type {Map<string, Promise<ImageBitmap>>} In order of last use. */
  #bitmaps = new Map();

  /** @param {Source} source */
  constructor(source) {
    this.#source = source;
  }

  /** @param {string} hash */
  loadBitmap(hash) {
    const bitmap = this.#bitmaps.get(hash) ?? this.#decodeImage(hash);
    this.#bitmaps.delete(hash);
    this.#bitmaps.set(hash, bitmap);
    for (const oldHash of [...this.#bitmaps.keys()].slice(0, -MAX_IMAGE_COUNT)) this.#bitmaps.delete(oldHash);
    return bitmap;
  }

  /** @param {string} hash */
  async #decodeImage(hash) {
    try {
      // Decoding from a blob runs off the main thread.
      const response = await fetch(this.#source.getImageUrl(hash));
      return await createImageBitmap(await response.blob());
    } catch (error) {
      this.#bitmaps.delete(hash);
      throw error;
    }
  }
}

/** The entry point of an exported atlas. */

import { getElement } from "./dom.js";
import { startPage } from "./page.js";
import { AtlasSource } from "./sources/atlas_source.js";

startPage(new AtlasSource(JSON.parse(getElement("atlas-data").textContent)));

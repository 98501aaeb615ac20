/** The entry point of the page that the server serves. */

import { startPage } from "./page.js";
import { ServerSource } from "./sources/server_source.js";

startPage(new ServerSource());

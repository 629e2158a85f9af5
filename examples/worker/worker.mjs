// The Worker's entry. wasm-bindgen writes build/.

import { initSync, fetch } from "./build/toolbox_worker.js";
import module from "./build/toolbox_worker_bg.wasm";

initSync({ module });

export default { fetch };

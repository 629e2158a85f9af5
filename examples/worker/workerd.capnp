# The Worker on loopback: `API_URL=http://127.0.0.1:7878/v1 workerd serve workerd.capnp`.

using Workerd = import "/workerd/workerd.capnp";

const config :Workerd.Config = (
  services = [
    (name = "mcp", worker = .mcp),
    (name = "loopback", network = (allow = ["127.0.0.1/32"])),
  ],
  sockets = [(name = "http", address = "127.0.0.1:8787", http = (), service = "mcp")],
);

const mcp :Workerd.Worker = (
  compatibilityDate = "2026-12-01",
  modules = [
    (name = "worker.mjs", esModule = embed "build/bundle.mjs"),
    (name = "build/toolbox_worker_bg.wasm", wasm = embed "build/toolbox_worker_bg.wasm"),
  ],
  bindings = [
    (name = "API_URL", fromEnvironment = "API_URL"),
    (name = "ALLOWED_HOSTS", text = "127.0.0.1, localhost"),
  ],
  globalOutbound = "loopback",
);

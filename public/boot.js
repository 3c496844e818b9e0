import init from "./app.js";

init({ module_or_path: new URL("app_bg.wasm", import.meta.url) }).catch((error) => {
  document.body.prepend(`Queuewright could not start in this browser: ${error}`);
});

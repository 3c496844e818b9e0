import init from "./app.js";

init().catch((error) => {
  document.body.prepend(`Queuewright could not start in this browser: ${error}`);
});

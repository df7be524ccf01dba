// The export dialog.

import {ask, byId} from "./server.js";

function show({running, share = 0, cancelled, errors = [], files = []}) {
  byId("progress").value = running ? share : Number(files.length > 0);
  byId("cancel-export").hidden = !running;
  byId("start-export").disabled = running;
  const lines = [...files.map((file) => `Wrote ${file}`), ...errors, ...(cancelled ? ["Cancelled"] : [])];
  byId("exported").textContent = running ? `Drawing… ${Math.round(100 * share)}%` : lines.join("\n");
}

export function setUpExport(formats, currentText) {
  byId("format").append(...formats.map((format) => new Option(format)));
  byId("open-export").onclick = () => byId("export").showModal();
  byId("close-export").onclick = () => byId("export").close();
  byId("cancel-export").onclick = () => ask("export-status", {cancel: true});
  byId("start-export").onclick = async () => {
    try {
      const choice = {format: byId("format").value, size: byId("size").value.trim()};
      let status = await ask("export", {text: await currentText(), ...choice});
      for (show(status); status.running; show(status)) {
        await new Promise((resolve) => setTimeout(resolve, 150));
        status = await ask("export-status");
      }
    } catch ({message, fix}) {
      show({running: false, errors: [message, fix ?? ""]});
    }
  };
}

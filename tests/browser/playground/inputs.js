// Opens the playground on given inputs, through a link.
import { deflateSync } from "node:zlib";
import { STRATEGIES } from "../../js/support.js";
import { home, open } from "./support.js";

export const PHONE = { viewport: { width: 390, height: 740 } };

export function openWith(t, { view = "repair", repair, tools }, options) {
  const strategies = STRATEGIES.map((name) => ({ name, isOn: true }));
  const workspace = {
    view,
    repair: { text: "", schema: "", strategies, maxRisk: "lossy", ...repair },
    tools: { text: "", tools: '["note"]', finishReason: "stop", terminalTool: "", requiredSteps: [], ...tools },
  };
  return open(t, { url: `${home}#v1.${deflateSync(JSON.stringify(workspace)).toString("base64url")}`, ...options });
}

/** Whether the element is what one sees at its own place: it is on the screen, and no scrolling box hides it. */
export const isInSight = (locator) =>
  locator.evaluateAll((elements) =>
    elements.some((element) => {
      const { x, y, width, height } = element.getClientRects()[0];
      return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    }),
  );

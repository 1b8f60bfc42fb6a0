import { withCore } from "../../wasm/instance.js";
import type { Delivered } from "../../wasm/protocol.js";
import type { Result } from "../relay.js";
import { CLIENT_LEFT } from "../response.js";
import type { ProxyProtocol } from "../types.js";
import type { RecordedResult } from "./types.js";

/** Describes how an exchange ended, for both a record and its replay. `output` is the body of the response. */
export function recordedResult(protocol: ProxyProtocol, { report, failure }: Result, output: string): RecordedResult {
  const { outcome = "failed", notes = [], stream = false, finishReason } = report;
  const delivered: Delivered = JSON.parse(withCore((core) => core.proxyDelivered(protocol, stream, output)));
  const error = failure ? { code: failure.code, message: failure.message } : undefined;
  const status = failure?.status ?? (outcome === "abandoned" ? CLIENT_LEFT : 200);
  return { outcome, status, ...delivered, finishReason, error, notes };
}

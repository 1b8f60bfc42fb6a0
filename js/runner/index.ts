export { createClient } from "../client/client.js";
export {
  BackendError,
  BudgetResolutionError,
  ContextDiscoveryError,
  HardwareDetectionError,
  RunnerError,
  StreamError,
  ThinkingNotSupportedError,
} from "../client/errors.js";
export { ToolSpec } from "../client/tool-spec.js";
export type {
  ChatMessage,
  Client,
  ClientOptions,
  ContentPart,
  LLMClient,
  LLMResponse,
  SendOptions,
  StreamChunk,
  Usage,
} from "../client/types.js";
export type { CompactEvent, ContextManagerOptions } from "./context/manager.js";
export { ContextManager, defaultContextWarning } from "./context/manager.js";
export type { CompactContext, CompactStrategy } from "./context/strategies.js";
export { NoCompact, SlidingWindowCompact, TieredCompact } from "./context/strategies.js";
export * from "./errors.js";
export { type GenerateObjectOptions, generateObject } from "./generate-object.js";
export type { Message, MessageType } from "./messages.js";
export type { RunnerOptions, RunOptions } from "./options.js";
export { WorkflowRunner } from "./runner.js";
export { SlotWorker, type SubmitOptions } from "./slot-worker.js";
export { respondSpec, respondTool, ToolDef, tool } from "./tool.js";
export { Workflow, type WorkflowOptions } from "./workflow.js";

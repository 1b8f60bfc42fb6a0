import Anthropic from "@anthropic-ai/sdk";
import { ProxyServer, setupBackend } from "llmend/node";
import { createProxy, type ProxyEvent } from "llmend/proxy";
import { WorkflowRunner } from "llmend/runner";
import OpenAI from "openai";

const events: ProxyEvent[] = [];
const { fetch } = createProxy({ backendUrl: "http://127.0.0.1:8080", onEvent: (event) => events.push(event) });
new OpenAI({ fetch });
new Anthropic({ fetch });

// @ts-expect-error Only a ProxyServer starts a backend.
createProxy({ backend: "llamaserver", gguf: "model.gguf" });
new ProxyServer({ backend: "llamaserver", gguf: "model.gguf", port: 0 }).url.startsWith("http");

const { client, contextManager } = await setupBackend({ backend: "ollama", model: "qwen3:4b" });
new WorkflowRunner({ client, contextManager });

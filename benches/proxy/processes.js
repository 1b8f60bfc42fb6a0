// The mock backend and the proxy each run in a process of their own, as they would in use.
import { fork } from "node:child_process";
import { once } from "node:events";

async function start(script, ...args) {
  const child = fork(new URL(script, import.meta.url), args, { execArgv: ["--expose-gc"] });
  const reply = async () => (await once(child, "message"))[0];
  return { child, url: await reply(), status: (topic = "status") => child.send(topic) && reply() };
}

export async function withProcesses(work) {
  const mock = await start("mock.js");
  const proxy = await start("server.js", mock.url);
  try {
    return await work({ mock, proxy });
  } finally {
    for (const { child } of [mock, proxy]) child.disconnect();
  }
}

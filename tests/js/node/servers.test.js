import assert from "node:assert/strict";
import { renameSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { describe, test } from "node:test";
import { ProxyServer, ServerManager, setupBackend } from "llmend/node";
import { BudgetResolutionError, TieredCompact } from "llmend/runner";
import { bodyOf, data } from "../proxy/model.js";
import { ASK, encode, eventually, listen, OSLO, pairs, reading, sdks, tagged, WAYS } from "../proxy/support.js";
import { fakeMachine, startCommand, started } from "./support.js";

const skip = process.platform === "win32" && "the fake programs are shell scripts";

describe("in front of a running server", () => {
  test("the SDKs work over a port, and the globals are left alone", async (t) => {
    const { Request, Response } = globalThis;
    const backend = await listen(t, async (request, response) => {
      response.end(bodyOf(tagged(...OSLO), request.url, (await json(request)).stream).join(""));
    });
    const { url } = await started(t, { backend: "openai", backendUrl: backend.url });
    for (const { ask } of WAYS) assert.deepEqual(pairs(await ask(sdks(url))), [OSLO]);
    assert.ok(Request === globalThis.Request && Response === globalThis.Response);
  });

  test("a kept connection that the backend closes is replaced", async (t) => {
    const [used, closed] = [new Set(), []];
    const backend = await listen(t, async (request, response) => {
      await json(request);
      if (used.has(request.socket)) return closed.push(request.socket.destroy());
      used.add(request.socket);
      response.end(bodyOf("Hello.", request.url, false).join(""));
    });
    const { url } = await started(t, { backend: "openai", backendUrl: backend.url });
    for (let turn = 0; turn < 3; turn += 1) assert.equal((await WAYS[0].ask(sdks(url))).text, "Hello.");
    assert.ok(closed.length > 0);
  });

  test("a chunked body is read, up to the limit", async (t) => {
    const backend = await listen(t, (request, response) => response.end(bodyOf("Fine.", request.url, false)[0]));
    const { url } = await started(t, { backend: "openai", backendUrl: backend.url, maxBodyBytes: 1000 });
    const post = async (...pieces) =>
      (
        await fetch(`${url}/v1/responses`, {
          method: "POST",
          body: ReadableStream.from(pieces.map(encode)),
          duplex: "half",
        })
      ).status;
    assert.equal(await post('{"model": "m",', '"input": "Hi"}'), 200);
    assert.equal(await post('{"model": "m",', " ".repeat(2000), '"input": "Hi"}'), 413);
  });

  test("a client that hangs up closes the backend's connection, streamed or not", async (t) => {
    let [opened, closed] = [0, 0];
    const backend = await listen(t, async (request, response) => {
      if ((await json(request)).stream) response.write(data({ choices: [{ delta: { content: "Hello" } }] }));
      opened += 1;
      response.on("close", () => (closed += 1));
    });
    const { url } = await started(t, { backend: "openai", backendUrl: backend.url });
    for (const [index, stream] of [true, false].entries()) {
      const controller = new AbortController();
      const body = JSON.stringify({ model: "m", messages: ASK, stream });
      const asking = fetch(`${url}/v1/messages`, { method: "POST", body, signal: controller.signal }).catch(() => {});
      await (stream ? reading(await asking).until(/Hello/) : eventually(() => opened > index));
      controller.abort();
      await eventually(() => closed > index);
    }
  });

  test("a stream that outlasts the stop gets an error event", async (t) => {
    const backend = await listen(t, (_, response) => response.flushHeaders());
    const server = await started(t, { backend: "openai", backendUrl: backend.url });
    const body = JSON.stringify({ model: "m", messages: ASK, stream: true });
    const response = await fetch(`${server.url}/v1/messages`, { method: "POST", body });
    const [text] = await Promise.all([response.text(), server.stop()]);
    assert.match(text, /event: error\n.*shutting down/);
  });

  test("stopping lets a request finish, and frees the port", async (t) => {
    let finish;
    const backend = await listen(
      t,
      (request, response) => (finish = () => response.end(bodyOf("Fine.", request.url, false)[0])),
    );
    const server = await started(t, { backend: "openai", backendUrl: backend.url });
    const asking = WAYS[0].ask(sdks(server.url));
    await eventually(() => finish);
    const stopping = server.stop();
    finish();
    assert.equal((await asking).text, "Fine.");
    await stopping;
    await assert.rejects(fetch(`${server.url}/llmend/health`));
    await assert.rejects(
      started(t, { backend: "openai", backendUrl: backend.url, port: backend.port }),
      /cannot listen.*EADDRINUSE/,
    );
  });
});

describe("with a server of its own", { skip }, () => {
  test("each is launched with its flags, once, and ends with its workers", async (t) => {
    const { gguf, backendPort, launches, survivors } = await fakeMachine(t);
    const [port, manual] = [["--port", String(backendPort)], { budgetMode: "manual", budgetTokens: 1024 }];
    const llama = ["-m", gguf, "-ngl", "999", ...port];
    for (const [options, args, window] of [
      [{ backend: "llamaserver", gguf, extraFlags: ["-t", "1"] }, [...llama, "--jinja", "-t", "1"], 8192],
      [
        { backend: "llamafile", gguf, backendCapability: "prompt", cacheTypeK: "q8_0", nSlots: 2, ...manual },
        ["--server", ...llama, "--cache-type-k", "q8_0", "--parallel", "2", "-c", "1024"],
        512,
      ],
      [
        { backend: "vllm", modelPath: "a/b", ...manual },
        ["serve", "a/b", ...port, "--host", "127.0.0.1", "--max-model-len", "1024"],
        1024,
      ],
    ]) {
      const before = launches().length;
      const server = await started(t, { ...options, backendPort }, ServerManager);
      await server.start();
      assert.deepEqual(
        [
          launches()
            .slice(before)
            .map((launch) => launch.args),
          server.contextLength,
        ],
        [[args], window],
      );
      await server.stop();
      await eventually(() => survivors().length === 0);
    }
  });

  test("llamafile is told to open no browser only before 0.10", async (t) => {
    const { gguf, backendPort, launches } = await fakeMachine(t);
    renameSync(join(gguf, "../llamafile-0.10.0"), join(gguf, "../llamafile-0.9.3"));
    await started(t, { backend: "llamafile", gguf, backendPort }, ServerManager);
    assert.deepEqual(launches()[0].args.slice(0, 2), ["--server", "--nobrowser"]);
  });

  test("forge-fast starts again with half of all the slots' window", async (t) => {
    const { gguf, backendPort, launches } = await fakeMachine(t);
    const setup = await setupBackend({
      backend: "llamaserver",
      gguf,
      backendPort,
      nSlots: 2,
      budgetMode: "forge-fast",
    });
    t.after(() => setup.server.stop());
    assert.deepEqual(
      launches().map(({ args }) => args.slice(-2)),
      [
        ["--parallel", "2"],
        ["-c", "4096"],
      ],
    );
    assert.ok(setup.contextManager.strategy instanceof TieredCompact);
    assert.equal(setup.contextManager.budgetTokens, 2048);
    assert.equal((await setup.client.send(ASK)).content, "I am my model.gguf.");
  });

  test("an unknown window is tolerated only in the default mode", async (t) => {
    const { gguf, backendPort, survivors } = await fakeMachine(t, "no-window");
    const options = { backend: "llamaserver", gguf, backendPort };
    await assert.rejects(started(t, { ...options, budgetMode: "forge-full" }), BudgetResolutionError);
    await assert.rejects(setupBackend(options), BudgetResolutionError);
    await eventually(() => survivors().length === 0);
    await started(t, options);
  });

  test("no window is made up for an Ollama that does not report one", async (t) => {
    const daemon = await listen(t, (_, response) => response.end("{}"));
    await fakeMachine(t, "", { ollama: "exit 0" });
    const options = { backend: "ollama", model: "small", backendPort: daemon.port };
    const server = await started(t, options, ServerManager);
    assert.equal(server.contextLength, null);
    await server.stop();
    await assert.rejects(started(t, { ...options, budgetMode: "forge-fast" }), BudgetResolutionError);
  });

  test("an Ollama that is down or cannot load the model is named as the cause, in each mode", async (t) => {
    const { backendPort: closed } = await fakeMachine(t, "", { ollama: "exit 0" });
    const refusing = (status, error) =>
      listen(t, (_, response) => response.writeHead(status).end(JSON.stringify({ error })));
    for (const [backendPort, message] of [
      [closed, /Ollama does not answer at http/],
      [(await refusing(404, "model 'small' not found")).port, /could not load the model: model 'small' not found/],
      [(await refusing(500, "model requires more system memory")).port, /more system memory/],
    ]) {
      const options = { backend: "ollama", model: "small", backendPort };
      await assert.rejects(started(t, { ...options, budgetMode: "forge-full" }), {
        name: "BudgetResolutionError",
        message,
      });
      await assert.rejects(setupBackend(options), { name: "BudgetResolutionError", message });
      const { lines } = await startCommand(t, [
        "--backend",
        "ollama",
        "--model",
        "small",
        "--backend-port",
        backendPort,
      ]);
      assert.match(lines[1], message);
    }
  });

  test("a start that fails says why at once, without keys", async (t) => {
    const { gguf, backendPort, survivors } = await fakeMachine(t, "crash");
    const options = { backend: "llamaserver", gguf, backendPort };
    const crashed = /llama-server exited with status 3.*\nout of memory with .*--api-key \[redacted\]$/;
    await assert.rejects(started(t, { ...options, extraFlags: ["--api-key", "secret"] }), crashed);
    await eventually(() => survivors().length === 0);
    await assert.rejects(started(t, { ...options, gguf: `${gguf}.missing` }), /`gguf` names no file/);
    await assert.rejects(
      started(t, { ...options, backendPort: (await listen(t, () => {})).port }),
      /cannot be used \(EADDRINUSE\)/,
    );
    process.env.PATH = "";
    await assert.rejects(started(t, options), /llama-server was not found/);
  });

  test("a stop ends a start", async (t) => {
    const { gguf, backendPort, launches, survivors } = await fakeMachine(t, "never-ready");
    const server = new ProxyServer({ backend: "llamaserver", gguf, backendPort, port: 0 });
    const starting = assert.rejects(server.start(), /stopped while it was starting/);
    await eventually(() => launches().length === 1);
    await Promise.all([server.stop(), starting]);
    await eventually(() => survivors().length === 0);
  });

  test("the proxy names its model, reports its window, and starts it again after a crash", async (t) => {
    const { gguf, backendPort, launches } = await fakeMachine(t);
    const crashes = [];
    const { url } = await started(t, {
      backend: "llamaserver",
      gguf,
      backendPort,
      onCrash: (text) => crashes.push(text),
    });
    const ask = () => WAYS[0].ask(sdks(url));
    assert.equal((await ask()).text, "I am my model.gguf.");
    const usage = await (await fetch(`${url}/llmend/usage`)).json();
    assert.deepEqual([usage.context_window_tokens, usage.context_window_source], [8192, "managed_backend"]);
    process.kill(launches()[0].pids[0], "SIGKILL");
    await eventually(() => ask().catch(() => false));
    assert.deepEqual([launches().length, crashes], [2, ["llama-server was ended by SIGKILL."]]);
  });

  test("Ollama is asked on its own route, for its own window or a part of it, and unloads the model", async (t) => {
    const requests = [];
    let loaded;
    const daemon = await listen(t, async (request, response) => {
      if (request.url === "/api/ps")
        return response.end(JSON.stringify({ models: [{ name: "small:latest", context_length: loaded }] }));
      const body = await json(request);
      loaded = body.options?.num_ctx ?? 32768;
      if (request.url === "/api/generate") return response.end('{"done":true}');
      if (request.url === "/api/show")
        return response.end('{"model_info":{"general.architecture":"a","a.context_length":40000}}');
      requests.push(body);
      response.end(bodyOf({ calls: [OSLO] }, request.url, body.stream).join(""));
    });
    for (const [budget, window] of [
      [{ budgetMode: "forge-fast" }, 16384],
      [{}, 32768],
      [{ budgetMode: "manual", budgetTokens: 99999 }, 40000],
      [{ budgetMode: "forge-full" }, 32768],
    ]) {
      await t.test(`${window}`, async (t) => {
        const { lines } = await fakeMachine(t, "", { ollama: 'echo "$OLLAMA_HOST $*" >>"$FAKE_LOG"' });
        const server = await started(t, { backend: "ollama", model: "small", backendPort: daemon.port, ...budget });
        for (const { ask } of WAYS) assert.deepEqual(pairs(await ask(sdks(server.url), { max_tokens: 9 })), [OSLO]);
        await WAYS[0].ask(sdks(server.url), {
          max_completion_tokens: 9,
          stop: "END",
          seed: 1,
          response_format: { type: "json_object" },
        });
        const { model, options, format } = requests.at(-1);
        assert.deepEqual(
          [model, options, format],
          ["small", { num_ctx: window, num_predict: 9, stop: ["END"], seed: 1 }, "json"],
        );
        await server.stop();
        assert.deepEqual(lines(), [`${daemon.url} stop small`]);
      });
    }
  });
});

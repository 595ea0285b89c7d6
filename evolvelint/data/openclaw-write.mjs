// Runs OpenClaw's own `write` tool for evolvelint, so that OpenClaw's record of a memory file follows a fix.
//
// The tool takes a file system, as it does for a sandbox. The one given here hands the write itself to evolvelint,
// which makes it under its journal. If the file is not written, the tool takes its record back.
//
//   node openclaw-write.mjs PACKAGE WORKSPACE
//
// One JSON value a line. Out: "ready". Then, for each file, in: {path, before, after, sessionId, sessionKey};
// out: "write"; in: true, once evolvelint has tried; out: "done". After a failure, out: {error}.
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import readline from "node:readline";
import { pathToFileURL } from "node:url";

const [packageFolder, workspaceDir] = process.argv.slice(-2);
const lines = readline.createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const receive = async () => JSON.parse((await lines.next()).value ?? "null");

function send(value) {
  try {
    fs.writeSync(1, `\nevolvelint:${JSON.stringify(value)}\n`);
  } catch {
    // evolvelint has died. The tool must still end its work.
  }
}

function textOnDisk(file) {
  return fs.existsSync(file) ? fs.readFileSync(file, "utf8") : "";
}

/** Has the tool record one change, and calls `commit` where the tool would write the file. */
async function write(createTools, request, commit) {
  let held = Buffer.from(request.before);
  let asked = false;
  const fsBridge = {
    resolvePath({ filePath }) {
      const hostPath = path.resolve(workspaceDir, filePath);
      return { hostPath, containerPath: hostPath, relativePath: path.relative(workspaceDir, hostPath) };
    },
    stat: async () => ({ type: "file", size: held.length, mtimeMs: 0 }),
    readFile: async () => held,
    mkdirp: async () => {},
    async writeFile() {
      asked = true;
      if (!(await commit())) throw new Error("the write was not made");
      held = Buffer.from(request.after);
    },
  };
  const tools = createTools({
    workspaceDir,
    // Not the installation's config, and only the file tools: no plugin may load here.
    config: { plugins: { enabled: false } },
    toolConstructionPlan: { includeBaseCodingTools: true },
    sandbox: {
      enabled: true,
      workspaceDir,
      agentWorkspaceDir: workspaceDir,
      containerWorkdir: workspaceDir,
      workspaceAccess: "rw",
      docker: {},
      fsBridge,
    },
    senderIsOwner: true,
    sessionId: request.sessionId ?? undefined,
    runSessionKey: request.sessionKey ?? undefined,
  });
  try {
    await tools.find((tool) => tool.name === "write").execute("evolvelint", { path: request.path, content: request.after });
  } catch (error) {
    if (!asked) throw error;
  }
  if (!asked) throw new Error("its write tool did not use the file system that it was given");
}

/** Serves requests until something else arrives. They can be nested, because a move changes two records at once. */
async function serve(createTools) {
  for (let request; (request = await receive())?.path; send("done")) {
    await write(createTools, request, async () => {
      send("write");
      await serve(createTools);
      // The disk decides, since evolvelint may have died at any point.
      return textOnDisk(path.join(workspaceDir, request.path)) === request.after;
    });
  }
}

try {
  const entry = createRequire(path.join(packageFolder, "package.json")).resolve("openclaw/plugin-sdk/agent-harness");
  const { createOpenClawCodingTools } = await import(pathToFileURL(entry));
  // A release that ignores our file system is found out here, on a file that nobody needs.
  await write(createOpenClawCodingTools, { path: ".evolvelint/probe", before: "", after: "\n" }, () => true);
  send("ready");
  await serve(createOpenClawCodingTools);
} catch (error) {
  send({ error: String(error?.message ?? error) });
}
process.exit(0);

// Passes OpenClaw's hook calls to `evolvelint hook`. hosts/openclaw/protocol.py is the other end.
// OpenClaw refuses a tool if a handler throws or takes 15 seconds, so every failure here ends in "no answer".
import { spawn } from "node:child_process";

const TIME_LIMIT_MS = 10_000;
// After a command has hung, it is left alone for this long, so that not every tool call waits for it.
const PAUSE_MS = 60_000;
const MAX_ANSWER_LENGTH = 1 << 20;

const pausedUntil = new Map();

function run([program, ...words], call) {
  const key = JSON.stringify([program, ...words]);
  if (Date.now() < (pausedUntil.get(key) ?? 0)) return Promise.resolve("");
  return new Promise((resolve, reject) => {
    const input = JSON.stringify(call);
    const child = spawn(program, words, { cwd: "/", stdio: ["pipe", "pipe", "ignore"] });
    let output = "";
    const fail = (error) => {
      clearTimeout(timer);
      child.kill("SIGKILL");
      child.stdout?.destroy();
      reject(error);
    };
    const timer = setTimeout(() => {
      pausedUntil.set(key, Date.now() + PAUSE_MS);
      fail(new Error(`no answer in ${TIME_LIMIT_MS / 1000} seconds`));
    }, TIME_LIMIT_MS);
    child.on("error", fail);
    child.on("close", (status, signal) => {
      clearTimeout(timer);
      if (status === 0) resolve(output);
      else reject(new Error(`it ended with ${signal ?? status}`));
    });
    child.stdout.setEncoding("utf8").on("data", (text) => {
      output += text;
      if (output.length > MAX_ANSWER_LENGTH) fail(new Error("its answer is too long"));
    });
    // A command may end without reading, which its status then tells.
    child.stdin.on("error", () => {}).end(input);
  });
}

// What shows who is speaking and who reads the answer. Without it, no memory is recalled.
function conversationOf(api, context) {
  try {
    const { agentId, sessionKey, trigger, channel, inputProvenance } = context;
    const routes = [api.config, ...(api.config?.bindings ?? [])];
    return {
      key: sessionKey,
      trigger,
      channel,
      origin: inputProvenance?.kind,
      chat_type: api.runtime.agent.session.getSessionEntry({ agentId, sessionKey })?.chatType,
      groups_in_main: routes.some((route) => route?.session?.groupScope === "main"),
    };
  } catch {
    return {};
  }
}

export default {
  id: "evolvelint",
  name: "evolvelint",
  register(api) {
    const { hooks, approvals } = api.pluginConfig ?? {};
    const commandsOn = (moment) => Object.values(hooks ?? {}).filter((hook) => hook?.on === moment);

    // The commands' answers, as a function that gives the texts of one kind.
    async function ask(commands, context, fields) {
      const answers = await Promise.all(
        commands.map(async ({ command }) => {
          try {
            const cwd = context?.workspaceDir ?? api.runtime.agent.resolveAgentWorkspaceDir(api.config, context?.agentId);
            return JSON.parse((await run(command, { ...fields, cwd, program: process.argv[1] })) || "{}");
          } catch (error) {
            api.logger?.warn(`evolvelint did not answer, so the agent goes on without it: ${error?.message}`);
            return {};
          }
        }),
      );
      return (kind) => answers.map((answer) => answer?.[kind]).filter((text) => text && typeof text === "string");
    }

    api.on("before_tool_call", async (event, context) => {
      // This `exec` takes JavaScript, and each tool that the script uses comes here on its own.
      if (event?.toolKind === "code_mode_exec") return;
      const texts = await ask(commandsOn("tool"), context, {
        hook_event_name: "before_tool_call",
        tool_name: event?.toolName,
        tool_input: event?.params,
        can_ask: approvals === true,
      });
      const [[reason], [question], [remark]] = ["deny", "ask", "remark"].map(texts);
      if (remark) api.logger?.warn(remark);
      if (reason) return { block: true, blockReason: reason };
      if (!question) return;
      return { requireApproval: { title: "evolvelint", description: question, allowedDecisions: ["allow-once", "deny"] } };
    });

    // OpenClaw warns of this hook unless the plugin may read conversations, so it is registered only when used.
    if (commandsOn("prompt").length) {
      api.on("before_prompt_build", async (event, context) => {
        const prompt = event?.currentUserMessage ?? event?.prompt;
        const fields = { hook_event_name: "before_prompt_build", prompt, conversation: conversationOf(api, context) };
        const textOf = async (areNotes) => {
          const commands = commandsOn("prompt").filter((hook) => (hook === hooks.recall) === areNotes);
          return (await ask(commands, context, fields))("context").join("\n\n") || undefined;
        };
        // Recalled notes go with the message. In the system prompt they would rank as orders, and spoil its cache.
        const [appendSystemContext, prependContext] = await Promise.all([textOf(false), textOf(true)]);
        return { appendSystemContext, prependContext };
      });
    }
  },
};

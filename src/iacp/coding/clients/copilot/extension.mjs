// IACP's extension for Copilot CLI: starts a turn with the line that the session's relay sends.

import { rmSync } from "node:fs";
import { createServer } from "node:net";
import { text } from "node:stream/consumers";
import { joinSession } from "@github/copilot-sdk/extension";

const SOCKETS = null;

const session = await joinSession({});
const socket = `${SOCKETS}/pid-${process.ppid}.${session.sessionId.slice(0, 8)}`;
const remove = () => rmSync(socket, { force: true });

// After a failure the session is not woken, which the hub sees and tells its person.
const ignore = () => {};

remove();
createServer((relay) => text(relay).then((prompt) => session.send({ prompt })).catch(ignore))
  .on("error", ignore)
  .listen(socket)
  .unref();
process.on("exit", remove).on("SIGTERM", () => process.exit());

/** The host's end of one widget's messages. */

import {
  AppBridge,
  type McpUiHostCapabilities,
  type McpUiHostContext,
  type McpUiTheme,
  PostMessageTransport,
} from "@modelcontextprotocol/ext-apps/app-bridge";
import { type LoadedWidget, send } from "./backend";
import { variablesOf } from "./theme";

export const SANDBOX = "allow-scripts allow-same-origin allow-forms";

const HOST = { name: "iacp-local-host", version: "1" };
const CAPABILITIES: McpUiHostCapabilities = {
  serverTools: {},
  serverResources: {},
  openLinks: {},
  logging: {},
  message: { text: {} },
  updateModelContext: { text: {}, structuredContent: {} },
  viewState: { maxBytes: 65_536 },
};

export function hostContext(widget: LoadedWidget, theme: McpUiTheme): McpUiHostContext {
  return {
    theme,
    styles: { variables: variablesOf(theme) },
    toolInfo: { tool: widget.tool },
    viewState: widget.view_state,
    displayMode: "inline",
    availableDisplayModes: ["inline"],
    platform: "web",
    locale: navigator.language,
    timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
  };
}

export function connect(frame: HTMLIFrameElement, id: string, widget: LoadedWidget): AppBridge {
  // Given an MCP client, the bridge would pass on every call itself, whatever the tool's visibility.
  const bridge = new AppBridge(null, HOST, CAPABILITIES, { hostContext: { viewState: widget.view_state } });

  bridge.addEventListener("sandboxready", () => {
    void bridge.sendSandboxResourceReady({ html: widget.html, sandbox: SANDBOX });
  });
  bridge.addEventListener("initialized", async () => {
    await bridge.sendToolInput({ arguments: widget.arguments });
    await send("opening_result", { id }).then(
      (result) => result && bridge.sendToolResult(result),
      (error: Error) => bridge.sendToolCancelled({ reason: error.message }),
    );
  });
  bridge.addEventListener("sizechange", ({ height }) => {
    // Browsers stop drawing a frame that has no area, and it could then never ask to grow.
    if (height !== undefined) frame.style.height = `${Math.max(height, 1)}px`;
  });
  bridge.addEventListener("loggingmessage", ({ level, data }) => console.info(widget.tool.name, level, data));

  bridge.oncalltool = (call) => send("call_for_widget", { tool: call.name, arguments: call.arguments ?? {} });
  bridge.onreadresource = ({ uri }) => send("read_resource", { uri });
  bridge.onmessage = ({ content }) => send("follow_up", { id, kind: "message", content }).then(accepted);
  bridge.onupdatemodelcontext = ({ content = [], structuredContent: structured }) =>
    send("follow_up", { id, kind: "context", content, structured }).then(accepted);
  bridge.onsetviewstate = ({ state }) => send("save_view_state", { id, state }).then(accepted);
  bridge.onopenlink = async ({ url }) => {
    const isWeb = /^https?:\/\//.test(url);
    if (isWeb) open(url, "_blank", "noopener,noreferrer");
    return { isError: !isWeb };
  };

  void bridge.connect(new PostMessageTransport(frame.contentWindow!, frame.contentWindow!));
  return bridge;
}

function accepted() {
  return {};
}

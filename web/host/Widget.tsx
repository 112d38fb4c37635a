/** A widget in its sandbox. To reload it, give it a new key. */

import { type AppBridge, buildAllowAttribute, type McpUiTheme } from "@modelcontextprotocol/ext-apps/app-bridge";
import { useEffect, useLayoutEffect, useRef, useState } from "react";
import { type LoadedWidget, send } from "./backend";
import { connect, hostContext, SANDBOX } from "./bridge";

interface Props {
  id: string;
  theme: McpUiTheme;
}

export function Widget({ id, theme }: Props) {
  const [loaded, setLoaded] = useState<LoadedWidget | Error>();
  useEffect(() => {
    send("load_widget", { id }).then(setLoaded, setLoaded);
  }, [id]);
  return (
    <div data-widget={id}>
      {loaded instanceof Error ? (
        <p role="alert">The widget cannot be shown. {loaded.message}</p>
      ) : (
        loaded && <Frame id={id} theme={theme} widget={loaded} />
      )}
    </div>
  );
}

function Frame({ id, theme, widget }: Props & { widget: LoadedWidget }) {
  const frame = useRef<HTMLIFrameElement>(null);
  const bridge = useRef<AppBridge>(null);
  // Before the browser runs anything else, so that the sandbox's first message is heard.
  useLayoutEffect(() => {
    const connected = connect(frame.current!, id, widget);
    bridge.current = connected;
    return () => void connected.close();
  }, [id, widget]);
  useLayoutEffect(() => bridge.current?.setHostContext(hostContext(widget, theme)), [widget, theme]);

  const allow = buildAllowAttribute(widget.settings.permissions);
  return (
    <iframe
      ref={frame}
      title={`The widget of ${widget.tool.name}`}
      className={widget.settings.prefersBorder ? "widget bordered" : "widget"}
      src={`http://localhost:${location.port}/widgets/${id}?${new URLSearchParams({ allow })}`}
      sandbox={SANDBOX}
      allow={allow}
    />
  );
}

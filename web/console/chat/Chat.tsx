import "./chat.css";
import { useRead } from "../hub/queries";
import { withoutHost } from "../parts/names";
import { Empty } from "../parts/Panel";
import { go, link, useRoute } from "../route";
import { Composer } from "./Composer";
import { Messages } from "./Messages";

// The hub's own channel, in which nobody else writes.
const NOTICES = "iacp";

export function Chat() {
  const { params } = useRoute();
  const channel = params.get("channel") ?? "general";
  const query = params.get("q") ?? undefined;
  const thread = Number(params.get("thread")) || undefined;
  const to = params.get("to") ?? "";
  const listed = useRead("channels.list", {}).data?.channels ?? [];
  const channels = [...new Set(["general", ...listed, NOTICES, channel])];
  return (
    <>
      <aside>
        <form
          onSubmit={(event) => {
            event.preventDefault();
            go("chat", { channel, q: String(new FormData(event.currentTarget).get("q")).trim() });
          }}
        >
          <input key={query} type="search" name="q" aria-label="Search" placeholder="Search" defaultValue={query} />
        </form>
        <nav aria-label="Channels">
          {channels.map((name) => (
            <a key={name} href={link("chat", { channel: name })} title={name} aria-current={!query && name === channel}>
              <span className="muted">#</span> {withoutHost(name)}
            </a>
          ))}
        </nav>
      </aside>
      {query ? (
        <section key={`search ${query}`} className="pane" aria-label="Results">
          <header>
            <h2 className="clipped">Messages with “{query}”</h2>
            <a href={link("chat", { channel })}>Clear</a>
          </header>
          <Messages source={{ query }}>
            <Empty title="No message has all those words.">Try fewer.</Empty>
          </Messages>
        </section>
      ) : (
        <section key={channel} className="pane" aria-label="Channel">
          <header>
            <h2 className="clipped"># {channel}</h2>
          </header>
          <Messages source={{ channel }}>
            <Empty title="Nothing has been said here.">
              {channel === NOTICES ? "The hub's notices will show here." : "Name an agent to put a request to it."}
            </Empty>
          </Messages>
          {channel !== NOTICES && <Composer key={to} place={{ channel }} to={to} />}
        </section>
      )}
      {thread && (
        <section key={thread} className="pane thread" aria-label="Thread">
          <header>
            <h2>Thread #{thread}</h2>
            <a href={link("chat", { channel, q: query })}>Close</a>
          </header>
          <Messages source={{ thread }}>
            <Empty title="This thread is empty.">Its messages were deleted.</Empty>
          </Messages>
          {channel !== NOTICES && <Composer place={{ reply_to: thread }} />}
        </section>
      )}
    </>
  );
}

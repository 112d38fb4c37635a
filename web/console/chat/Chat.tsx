import "./chat.css";
import { useRead } from "../hub/queries";
import { withoutHost } from "../parts/names";
import { Empty } from "../parts/Panel";
import { go, link, useRoute } from "../route";
import { Channel, NOTICES } from "./Channel";
import { useConversation } from "./conversation";
import { Messages } from "./Messages";
import { Thread } from "./Thread";

export function Chat() {
  const { params } = useRoute();
  const channel = params.get("channel") ?? "general";
  const query = params.get("q") ?? undefined;
  const [thread, at, chosen] = ["thread", "at", "reply"].map((name) => Number(params.get(name)) || undefined);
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
        <Results key={`search ${query}`} query={query} cleared={link("chat", { channel })} />
      ) : (
        <Channel key={`channel ${channel}`} channel={channel} to={params.get("to") ?? undefined} />
      )}
      {thread && (
        <Thread
          key={thread}
          thread={thread}
          at={at}
          chosen={chosen}
          takesReplies={channel !== NOTICES}
          closed={link("chat", { channel, q: query })}
        />
      )}
    </>
  );
}

function Results({ query, cleared }: { query: string; cleared: string }) {
  return (
    <section className="pane" aria-label="Results">
      <header>
        <h2 className="clipped">Messages with “{query}”</h2>
        <a href={cleared}>Clear</a>
      </header>
      <Messages conversation={useConversation({ query })}>
        <Empty title="No message has all those words.">Try fewer.</Empty>
      </Messages>
    </section>
  );
}

// How agents and resources are written.

/** The whole identity, with its name standing out. */
export function Who({ id }: { id: string }) {
  const [name, place] = id.split("@");
  return (
    <span className="who" title={id}>
      <b>{name}</b>
      {place && <span className="muted">@{place}</span>}
    </span>
  );
}

export function Resources({ names }: { names: string[] }) {
  return (
    <>
      <code className="resource" title={names.join("\n")}>
        {shortResource(names[0] ?? "")}
      </code>
      {names.length > 1 && <span className="muted"> +{names.length - 1}</span>}
    </>
  );
}

export function shortResource(name: string): string {
  return name.startsWith("file:") ? withoutHost(name.slice("file:".length)) : name;
}

export function withoutHost(repo: string): string {
  return repo.replace(/^[\w-]+(\.[\w-]+)+\/(?=.)/, "");
}

export function count(number: number, noun: string): string {
  return `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;
}

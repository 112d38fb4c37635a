// A message's text. HTML in it stays text, an image becomes a link, and a link leads only to the web or to mail.

import type { Nodes } from "mdast";
import { memo } from "react";
import render, { type Options } from "react-markdown";
import breaks from "remark-breaks";
import gfm from "remark-gfm";

// Parsing takes more than linear time, and nesting uses up the stack. Beyond these, the text is shown as it is.
const LONGEST = 8000;
const DEEPEST = 24;

function checkDepth(node: Nodes, depth: number) {
  if (depth > DEEPEST) throw new RangeError("The text is nested too deeply.");
  if ("children" in node) for (const child of node.children) checkDepth(child, depth + 1);
}

function Link({ href, children }: { href?: string; children?: React.ReactNode }) {
  if (!href) return children;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

const OPTIONS: Options = {
  remarkPlugins: [() => (tree: Nodes) => checkDepth(tree, 0), gfm, breaks],
  urlTransform: (url) => (/^(https?:\/\/|mailto:)/i.test(url) ? url : undefined),
  components: { a: Link, img: ({ src, alt }) => <Link href={src}>{alt || "image"}</Link> },
};

function formatted(text: string) {
  try {
    return text.length > LONGEST ? null : render({ ...OPTIONS, children: text });
  } catch {
    return null;
  }
}

export const Markdown = memo(function Markdown({ text }: { text: string }) {
  return <div className="markdown">{formatted(text) ?? <p className="verbatim">{text}</p>}</div>;
});

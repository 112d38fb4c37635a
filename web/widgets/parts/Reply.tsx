import { Button, useDraft } from "@iacp/handoff";
import { useState } from "react";
import type { Answered } from "../generated";

interface Props {
  question: number;
  /** Of the words above it. A view that an earlier release made has none. */
  revision?: number;
  options: string[];
  draft?: string;
  pending: Answered | null;
  onAnswer: (answer: Answered) => void;
}

/** A button for each option, or a field for the person's own words. */
export function Reply({ question, revision, options, draft = "", pending, onAnswer }: Props) {
  const suggested = options.find((option) => option.toLowerCase() === draft.trim().toLowerCase());
  const [text, setText] = useDraft(`answer ${question}`, suggested ? "" : draft);
  const [wantsToWrite, setWantsToWrite] = useState(false);
  const isWriting = wantsToWrite || !options.length || text !== "";
  const sending = pending?.question === question ? pending : null;
  const send = () => onAnswer({ question, revision, text });
  const write = (words: string) => {
    setWantsToWrite(true);
    setText(words);
  };
  return (
    <div className="reply">
      {options.length > 0 && (
        <div className="choices">
          {options.map((choice) => (
            <Button
              key={choice}
              variant={choice === suggested ? "primary" : "secondary"}
              settles
              isBusy={sending?.choice === choice}
              onClick={() => onAnswer({ question, revision, choice })}
            >
              {choice}
            </Button>
          ))}
          {!isWriting && (
            <Button className="quiet" onClick={() => setWantsToWrite(true)}>
              Write instead
            </Button>
          )}
        </div>
      )}
      {isWriting && (
        <div className="field writing">
          <textarea
            aria-label="Your answer"
            placeholder="Your answer"
            rows={1}
            value={text}
            onChange={({ target }) => write(target.value)}
          />
          <Button variant="primary" settles disabled={!text.trim()} isBusy={!!sending && !sending.choice} onClick={send}>
            Send
          </Button>
        </div>
      )}
    </div>
  );
}

import { Card, mount, useWidget } from "@iacp/handoff";
import type { QuestionWidget } from "./generated";
import { Reply } from "./parts/Reply";
import "./parts/widgets.css";

function Question() {
  const { view, isSettled, pending, act } = useWidget<QuestionWidget>();
  return (
    <Card title={`${view.asker} asks`} text={view.context}>
      <blockquote>{view.text}</blockquote>
      {!isSettled && (
        <Reply
          question={view.id}
          revision={view.shows?.revision}
          options={view.options}
          draft={view.draft}
          pending={pending?.data ?? null}
          onAnswer={(answer) => act("answered", answer)}
        />
      )}
    </Card>
  );
}

mount(Question);

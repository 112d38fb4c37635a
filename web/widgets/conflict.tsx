import { Button, Card, Facts, mount, useWidget } from "@iacp/handoff";
import type { ConflictWidget } from "./generated";

function Conflict() {
  const { view, isSettled, pending, act } = useWidget<ConflictWidget>();
  // A host may replay a view that an earlier release made, which has no `shows`.
  const shown = { waiters: view.shows?.waiters };
  const actions = (
    <>
      <Button settles isBusy={pending?.event === "cancelled"} onClick={() => act("cancelled", shown)}>
        {view.cancel_label}
      </Button>
      <Button variant="danger" settles isBusy={pending?.event === "confirmed"} onClick={() => act("confirmed", shown)}>
        {view.confirm_label}
      </Button>
    </>
  );
  return (
    <Card title={view.title} text={isSettled ? undefined : view.text} actions={actions}>
      <Facts facts={view.facts} />
    </Card>
  );
}

mount(Conflict);

import { Button, Card, Facts, mount, useWidget } from "../src";
import type { ConfirmationWidget } from "../src/generated";

function Confirmation() {
  const { view, pending, act, can } = useWidget<ConfirmationWidget>();
  const actions = (
    <>
      {can("cancelled") && (
        <Button settles isBusy={pending?.event === "cancelled"} onClick={() => act("cancelled", {})}>
          {view.cancel_label}
        </Button>
      )}
      <Button
        variant={view.is_dangerous ? "danger" : "primary"}
        settles
        isBusy={pending?.event === "confirmed"}
        onClick={() => act("confirmed", {})}
      >
        {view.confirm_label}
      </Button>
    </>
  );
  return (
    <Card title={view.title} text={view.text} actions={actions}>
      <Facts facts={view.facts} />
    </Card>
  );
}

mount(Confirmation);

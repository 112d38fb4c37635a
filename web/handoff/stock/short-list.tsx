import { Button, Card, mount, useWidget } from "../src";
import type { Item, ShortListWidget } from "../src/generated";

function ShortList() {
  const { view, isSettled, decision, pending, act } = useWidget<ShortListWidget>();
  const chosen = view.items.find((item) => item.id === decision?.data.id);
  return (
    <Card title={view.title}>
      {chosen && (
        <div className="row chosen">
          <Summary item={chosen} />
        </div>
      )}
      {!isSettled && (
        <ul className="rows">
          {view.items.map((item) => (
            <li key={item.id}>
              <Button
                variant="row"
                settles
                isBusy={pending?.data.id === item.id}
                onClick={() => act("selected", { id: item.id })}
              >
                <Summary item={item} />
              </Button>
            </li>
          ))}
        </ul>
      )}
    </Card>
  );
}

function Summary({ item }: { item: Item }) {
  return (
    <>
      <span>
        <b>{item.title}</b>
        {item.detail && <span className="muted">{item.detail}</span>}
      </span>
      {item.aside && <b>{item.aside}</b>}
    </>
  );
}

mount(ShortList);

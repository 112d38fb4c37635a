import { Button, Card, Facts, mount, useDraft, useWidget } from "@iacp/handoff";
import type { Booked, TicketWidget } from "./generated";

function Ticket() {
  const { view, isSettled, pending, act } = useWidget<TicketWidget>();
  const [seat, setSeat] = useDraft<Booked["seat"]>("seat", "window");
  const facts = [
    { label: "Train", value: `${view.train.route}, ${view.train.departs}` },
    { label: "Passenger", value: view.passenger },
  ];
  if (view.seat) facts.push({ label: "Seat", value: view.seat });
  if (view.lounge_code) facts.push({ label: "Lounge door", value: view.lounge_code });

  const book = (
    <Button variant="primary" settles isBusy={pending !== null} onClick={() => act("booked", { seat })}>
      Book for €{view.train.euros}
    </Button>
  );
  return (
    <Card title="Your ticket" actions={book}>
      <Facts facts={facts} />
      {!isSettled && (
        <div className="field">
          <label htmlFor="seat">Seat</label>
          <select id="seat" value={seat} onChange={({ target }) => setSeat(target.value as Booked["seat"])}>
            <option value="window">Window</option>
            <option value="aisle">Aisle</option>
          </select>
        </div>
      )}
    </Card>
  );
}

mount(Ticket);

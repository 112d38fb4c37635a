// The pieces that widgets are made of.

import {
  type ComponentProps,
  createContext,
  type MouseEvent,
  type ReactNode,
  use,
  useEffect,
  useId,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from "react";
import type { Fact } from "./generated";
import type { Failure, Source } from "./store";
import { useSession, useWidget } from "./useWidget";

interface CardProps {
  title: string;
  text?: string;
  children?: ReactNode;
  /** Buttons, which give way to the outcome once the view is settled. */
  actions?: ReactNode;
  /** Replaces the widget's failure. Null hides it, for a widget that shows it beside a field. */
  failure?: Failure | null;
}

/** A card offers its failure to its buttons, and shows it itself unless the one that was pressed is there to claim it. */
const Offer = createContext<{ failure: Failure | null; claim: (isClaimed: boolean) => void } | null>(null);

/** A widget's frame. It shows the failure, by the button that was pressed, and the outcome. */
export function Card({ title, text, children, actions, failure }: CardProps) {
  const widget = useWidget();
  const { state, ignored } = useSession();
  const titleId = useId();
  const [isClaimed, claim] = useState(false);
  const shown = failure === undefined ? widget.failure : failure;
  const offer = useMemo(() => ({ failure: shown, claim }), [shown]);
  const isVoid = widget.decision?.event === "cancelled" || state?.is_replaced;
  return (
    <section className="card" aria-labelledby={titleId}>
      <header>
        <h1 id={titleId}>{title}</h1>
        {text && <p className="muted">{text}</p>}
      </header>
      <Offer value={offer}>
        {children}
        {!isClaimed && <FailureNotice failure={shown} />}
        {widget.isSettled ? (
          <Outcome isCancelled={isVoid}>{widget.view.outcome}</Outcome>
        ) : (
          actions && <footer className="actions">{actions}</footer>
        )}
      </Offer>
      {ignored && <output className="muted">That press changed nothing. {ignored}</output>}
    </section>
  );
}

interface ButtonProps extends ComponentProps<"button"> {
  variant?: "primary" | "danger" | "secondary" | "row";
  /** It makes a decision: it ignores the second half of a double click, and rests while any action is pending. */
  settles?: boolean;
  /** It shows a spinner. */
  isBusy?: boolean;
}

export function Button({ variant = "secondary", settles, isBusy, onClick, className = "", ...rest }: ButtonProps) {
  const { session, pending } = useSession();
  const { failure, claim } = use(Offer) ?? {};
  const [pressed, setPressed] = useState<Source>();
  const own = pressed && failure?.source === pressed ? failure : null;
  useLayoutEffect(() => {
    if (!own) return;
    claim?.(true);
    return () => claim?.(false);
  }, [own, claim]);

  // Not `disabled`, which would drop the keyboard's focus.
  const isResting = settles && pending !== null;
  const press = (click: MouseEvent<HTMLButtonElement>) => {
    if (isResting || (settles && click.detail > 1)) return;
    setPressed(click.currentTarget);
    session.actor.from(click.currentTarget, () => onClick?.(click));
  };
  return (
    <>
      <button
        type="button"
        className={`button ${variant} ${className}`}
        aria-disabled={isResting}
        aria-busy={isBusy}
        onClick={press}
        {...rest}
      />
      {own && <FailureNotice failure={own} />}
    </>
  );
}

export function Facts({ facts }: { facts: Fact[] }) {
  if (!facts.length) return null;
  return (
    <dl className="facts">
      {facts.map(({ label, value }, index) => (
        <div key={index}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** How a view was settled. It takes the focus that the pressed button lost, and never takes it from the chat. */
export function Outcome({ children, isCancelled }: { children: ReactNode; isCancelled?: boolean }) {
  const element = useRef<HTMLOutputElement>(null);
  useEffect(() => {
    if (document.hasFocus()) element.current?.focus({ preventScroll: true });
  }, []);
  return (
    <output ref={element} tabIndex={-1} className={isCancelled ? "outcome cancelled" : "outcome"}>
      <Icon path={isCancelled ? "M6.5 10h7" : "m6.5 10.3 2.4 2.4 4.6-5.2"} />
      <span>{children}</span>
    </output>
  );
}

/** Render it with or without a failure: a screen reader announces changes only in a region that it knows. */
export function FailureNotice({ failure }: { failure: Failure | null }) {
  const region = useRef<HTMLDivElement>(null);
  const retry = () => {
    // The button is about to go, and the keyboard's place would go with it.
    (failure?.source?.isConnected ? failure.source : region.current)?.focus({ preventScroll: true });
    failure?.retry?.();
  };
  return (
    <div ref={region} role="alert" tabIndex={-1} className="failure">
      {failure && (
        <>
          <Icon path="M10 6v4.5m0 3v.1" />
          <p>{failure.detail}</p>
          {failure.retry && (
            <Button settles onClick={retry}>
              Retry
            </Button>
          )}
        </>
      )}
    </div>
  );
}

function Icon({ path }: { path: string }) {
  return (
    <svg className="icon" viewBox="0 0 20 20" aria-hidden="true">
      <circle cx="10" cy="10" r="8.25" />
      <path d={path} />
    </svg>
  );
}

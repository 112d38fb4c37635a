export { Button, Card, Facts, FailureNotice, Outcome } from "./blocks";
export { mount } from "./mount";
export type { Failure } from "./store";
export { type EventOf, useDraft, useWidget, type Widget } from "./useWidget";

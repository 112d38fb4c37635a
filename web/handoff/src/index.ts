export { Button, Card, Facts, FailureNotice, Outcome } from "./blocks";
export { mount } from "./mount";
export type { Failure } from "./store";
export { type EventOf, useWidget, type Widget } from "./useWidget";

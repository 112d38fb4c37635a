// Generated from Pydantic models. Change those, not this file.

export interface Widgets {
  ShortList: ShortListWidget;
  Confirmation: ConfirmationWidget;
  Review: ReviewWidget;
  state: ViewState;
}
export interface ShortListWidget {
  view: ShortList;
  events: {
    selected: Selected;
  };
}
export interface ShortList {
  outcome: string | null;
  title: string;
  /**
   * @minItems 1
   * @maxItems 12
   */
  items: [Item, ...Item[]];
}
/**
 * `aside` stands at the end of its row, as a price would.
 */
export interface Item {
  id: string;
  title: string;
  detail: string;
  aside: string;
}
export interface Selected {
  id: string;
}
export interface ConfirmationWidget {
  view: Confirmation;
  events: {
    confirmed: Confirmed;
    cancelled: Cancelled;
  };
}
/**
 * It has a button to cancel if the app has an action for `Cancelled`.
 */
export interface Confirmation {
  outcome: string | null;
  title: string;
  text: string;
  facts: Fact[];
  confirm_label: string;
  cancel_label: string;
  is_dangerous: boolean;
}
export interface Fact {
  label: string;
  value: string;
}
export interface Confirmed {}
export interface Cancelled {}
export interface ReviewWidget {
  view: Review;
  events: {
    submitted: Submitted;
    cancelled: Cancelled;
  };
}
/**
 * It has a button to cancel if the app has an action for `Cancelled`.
 */
export interface Review {
  outcome: string | null;
  title: string;
  text: string;
  facts: Fact[];
  inputs: Input[];
  submit_label: string;
  cancel_label: string;
}
/**
 * One field of a review. With `options`, its value is one of them.
 */
export interface Input {
  name: string;
  label: string;
  value: string;
  kind: "text" | "multiline" | "email" | "number" | "date";
  required: boolean;
  max_length: number;
  options: string[];
}
/**
 * `values` holds the text of each field, by its name.
 */
export interface Submitted {
  values: {
    [k: string]: string;
  };
}
/**
 * A result's `_meta["iacp/view"]`. `actions` names the tool for each event, and each of those needs `proof`.
 */
export interface ViewState {
  id: string;
  widget: string;
  view: {
    [k: string]: unknown;
  };
  actions: {
    [k: string]: string;
  };
  proof: string;
  decision: Decision | null;
  report: Report | null;
  is_replaced: boolean;
}
/**
 * The event that settled a view.
 */
export interface Decision {
  event: string;
  data: {
    [k: string]: unknown;
  };
}
/**
 * What the widget tells the model: as a `message`, which starts a turn, or only as `context`.
 */
export interface Report {
  text: string;
  by: "message" | "context";
}

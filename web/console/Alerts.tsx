// Browser notifications: once for each need, however many tabs are open and however often they reload.

import { useEffect, useState } from "react";
import type { Need } from "./generated";

const ALERTED = "iacp.alerted";
const REMEMBERED = 500;

export function Alerts({ needs }: { needs: Need[] }) {
  // A page that another machine serves over plain HTTP cannot notify.
  const [permission, setPermission] = useState(globalThis.Notification?.permission ?? "denied");
  useEffect(() => {
    if (permission === "granted") alert(needs);
  }, [needs, permission]);
  if (permission !== "default") return null;
  return (
    <button className="plain" onClick={() => void Notification.requestPermission().then(setPermission)}>
      Notify me
    </button>
  );
}

function alert(needs: Need[]) {
  const alerted: string[] = JSON.parse(localStorage.getItem(ALERTED) ?? "[]");
  const fresh = needs.filter(({ key }) => !alerted.includes(key));
  if (!fresh.length) return;
  localStorage.setItem(ALERTED, JSON.stringify([...alerted.slice(-REMEMBERED), ...fresh.map(({ key }) => key)]));
  for (const { key, title, detail } of fresh) {
    const notification = new Notification("IACP: something needs you", { body: `${title}\n${detail}`, tag: key });
    notification.addEventListener("click", () => focus());
  }
}

import { createRoot } from "react-dom/client";
import { Page } from "./Page";

// A restarted host has a new key, and a browser does not load a page again when only its fragment changes.
addEventListener("hashchange", () => location.reload());

createRoot(document.getElementById("root")!).render(<Page />);

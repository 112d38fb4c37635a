import "../handoff/src/style.css";
import "./console.css";
import "./parts/parts.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { queries } from "./hub/queries";
import { useSession } from "./hub/session";
import { Shell } from "./Shell";
import { SignIn, signInFromAddress, useSigningIn } from "./SignIn";

function Console() {
  const session = useSession();
  const { isPending } = useSigningIn();
  return session && !isPending ? <Shell key={session.secret} session={session} /> : <SignIn />;
}

signInFromAddress();
addEventListener("hashchange", signInFromAddress);

createRoot(document.getElementById("root")!).render(
  <QueryClientProvider client={queries}>
    <Console />
  </QueryClientProvider>,
);

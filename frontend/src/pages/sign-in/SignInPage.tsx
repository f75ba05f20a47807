import { Navigate, useLocation } from "react-router";
import { useSession } from "@/api/session";
import { Notice } from "@/components/feedback/Notice";
import { useUrlState } from "@/lib/useUrlState";
import { SignInForm } from "./SignInForm";
import { SsoFailure } from "./SsoFailure";

export function SignInPage() {
  const [asked] = useUrlState<"next">();
  const wasSignedIn = useLocation().state?.wasSignedIn;
  // Only a workspace's page may come next, so that a crafted link leads nowhere else.
  const next = asked.next?.startsWith("/w/") ? asked.next : "/";

  if (useSession().data?.username) return <Navigate to={next} replace />;

  return (
    <SignInForm
      title="Sign in to Sayso"
      lead="Flows of agents and programs, with people deciding."
      sso={{ next }}
      notice={
        wasSignedIn ? <Notice>You were signed out. If you cannot sign in again, ask an admin.</Notice> : <SsoFailure />
      }
      footer="Lost your password? An admin can give you a link."
    />
  );
}

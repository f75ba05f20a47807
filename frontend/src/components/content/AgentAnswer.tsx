import { useContentUrls } from "@/api/contentUrls";
import type { AttemptId } from "@/api/types";
import classes from "./file.module.css";
import { TextFile } from "./TextFile";

export function AgentAnswer({ attempt }: { attempt: AttemptId }) {
  return (
    <div className={classes.card}>
      <TextFile url={useContentUrls().answer(attempt)} as="markdown" />
    </div>
  );
}

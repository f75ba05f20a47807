import { Button } from "@mantine/core";
import { useFileText } from "@/api/fileText";
import { Loaded } from "@/components/feedback/Loaded";
import { formatBytes } from "@/lib/bytes";
import { Formatted } from "./Formatted";
import { PatchView } from "./PatchView";
import { PlainText } from "./PlainText";
import { Remark } from "./Remark";

const VIEWS = { text: PlainText, markdown: Formatted, diff: PatchView };

type Props = { url: string; version?: string; as: keyof typeof VIEWS };

/** The start of a file, and more of it on request. */
export function TextFile({ url, version, as }: Props) {
  const query = useFileText(url, version);
  const View = VIEWS[as];
  return (
    <Loaded query={query}>
      {({ text, bytesRead, size }) => {
        if (size === 0) return <Remark>This is empty.</Remark>;
        if (text.includes("\0")) return <NotText />;
        return (
          <>
            <View>{text}</View>
            {bytesRead < size && (
              <Remark data-cut>
                Cut here: this is the first {formatBytes(bytesRead)} of {formatBytes(size)}.
                <Button variant="default" loading={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
                  Show more
                </Button>
              </Remark>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

export function NotText() {
  return <Remark>This file is not text. Download it to look inside.</Remark>;
}

import { Button, Center } from "@mantine/core";

type Listing = { hasNextPage: boolean; isFetchingNextPage: boolean; fetchNextPage: () => unknown };

export function LoadMore({ listing }: { listing: Listing }) {
  if (!listing.hasNextPage) return null;
  return (
    <Center p="md">
      <Button variant="default" loading={listing.isFetchingNextPage} onClick={() => listing.fetchNextPage()}>
        Show more
      </Button>
    </Center>
  );
}

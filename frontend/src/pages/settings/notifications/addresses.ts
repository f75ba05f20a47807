// The server takes a destination as one apprise address. These write it from what people know.

const encode = encodeURIComponent;

export type Email = {
  host: string;
  port: string;
  mode: "starttls" | "ssl" | "insecure";
  user: string;
  password: string;
  from: string;
  to: string;
};

export function emailAddress({ host, port, mode, user, password, from, to }: Email): string {
  const server = host.trim();
  // Not as options, whose values apprise decodes twice.
  const login = user && `${encode(user)}:${encode(password)}@`;
  // Without `smtp`, apprise swaps the server for that of a mail provider which it recognises.
  const options = `smtp=${encode(server)}&mode=${mode}&from=${encode(from)}&to=${encode(to)}`;
  return `${mode === "insecure" ? "mailto" : "mailtos"}://${login}${server}${port && `:${port}`}?${options}`;
}

export type Webhook = { url: string; authorization: string };

export function webhookAddress({ url, authorization }: Webhook): string {
  const [, place = "", query = ""] = /^([^?#]*)\??([^#]*)/.exec(url.trim()) ?? [];
  // A `-` marks what goes on to the receiver's query, and a `+` marks a header.
  const options = query.split("&").flatMap((parameter) => (parameter ? `-${parameter}` : []));
  if (authorization) options.push(`+Authorization=${encode(authorization)}`);
  return place.replace(/^http/i, "json") + (options.length > 0 ? `?${options.join("&")}` : "");
}

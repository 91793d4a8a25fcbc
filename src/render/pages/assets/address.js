// What comes after the `#` of the address. A control writes here, and the page is then drawn from it.

const state = {
  read: () => new URLSearchParams(location.hash.slice(1)),

  // An empty value removes its name.
  write(changes) {
    const parts = state.read();
    for (const [name, value] of Object.entries(changes)) value ? parts.set(name, value) : parts.delete(name);
    history.replaceState(null, "", Object.assign(new URL(location), { hash: parts }));
  },
};

// The token is in a cookie by now, and without it the address is safe to share.
const address = new URL(location);
if (address.searchParams.has("token")) {
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}

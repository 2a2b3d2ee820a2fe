// Keeps a poster's QR code on this site. Behind a proxy, only the browser knows the page's public address; and a link
// from elsewhere must not be able to put another site's address on the poster.
const page = new URL("..", location).href;
const address = new URL(location);
if (address.searchParams.getAll("page").join() !== page) {
  address.searchParams.set("page", page);
  location.replace(address);
}

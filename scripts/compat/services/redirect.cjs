// @ts-check
// Preloaded into Node.js servers, since its fetch and https ignore https_proxy. It sends their TLS
// connections to the stand-in. A server still checks the certificate against the host that it asked for.
const tls = require("node:tls");

const connect = tls.connect;

Object.assign(tls, {
  /** @param {(number | string | tls.ConnectionOptions | (() => void))[]} args ([port], [host], [options], [listener]) */
  connect(...args) {
    const [host, options, listener] = ["string", "object", "function"].map((type) => args.find((arg) => typeof arg === type));
    return Reflect.apply(connect, tls, [{ host, ...Object(options), path: process.env.STAND_IN_SOCKET }, listener]);
  },
});

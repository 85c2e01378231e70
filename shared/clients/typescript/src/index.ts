export type { Signer } from "./connection.js";
export type { QuotaHold, RateHold } from "./hold.js";
export { rateLimitHeaders } from "./middleware.js";
export { Ration } from "./ration.js";
export type { Options } from "./transport.js";
export * from "./values.js";

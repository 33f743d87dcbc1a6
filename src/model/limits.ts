/** Sizes past which input is refused. */
export const LIMITS = {
  fileBytes: 64 * 1024 * 1024,
  sqlTokens: 200_000,
  expressionDepth: 200,
  expressionNodes: 1_000_000,
  querySources: 2000,
  listRows: 5000,
  flowPaths: 10_000,
  stateRows: 2_000_000,
} as const;

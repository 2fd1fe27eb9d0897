// What else people call an op, by a part of its name.

/** @type {[RegExp, string][]} */
const WORDS = [
  [/mean/, "average avg"],
  [/segment|group_ids|bincount/, "group groupby by key aggregate"],
  [/sum/, "total"],
  [/^std|_std|variance/, "standard deviation spread"],
  [/quantile|median/, "percentile"],
  [/rolling|moving|exponential_/, "moving rolling window smooth"],
  [/(^|_)(cum|arg)?max|top_k/, "maximum largest highest"],
  [/(^|_)(cum|arg)?min/, "minimum smallest lowest"],
  [/cum/, "cumulative running"],
  [/^boolean_mask|^where/, "filter select if"],
  [/^unique/, "distinct duplicates"],
  [/^join_indices/, "merge lookup"],
  [/^concat|^stack/, "concatenate combine"],
  [/^cast/, "convert astype"],
  [/^clip/, "clamp limit"],
  [/^matmul/, "dot product"],
  [/^matrix_solve_ls/, "regression least squares fit"],
  [/fft/, "fourier spectrum"],
  [/time|utc/, "date datetime"],
  [/sort/, "order"],
];

/** @param {string} op */
export const searchWords = (op) =>
  WORDS.flatMap(([part, words]) => (part.test(op) ? words : [])).join(" ");

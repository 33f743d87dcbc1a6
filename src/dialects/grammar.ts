/** How users' SQL is read and typed. */
export interface Grammar {}

/** How the database reports a row that breaks a rule. */
export interface Rejections {}

/** How the database tells the time, and in which zone it keeps it. */
export interface Clock {}

// The server words its advice for whoever writes the request. Here a person presses buttons.

/** @type {[RegExp, string][]} */
export const IN_THE_PAGE = [
  [/GET \/functions lists/, "Ctrl+Space in the editor lists"],
  [/GET \/(variables|tables) lists/, "The Data tab lists"],
  [/GET \/graphs lists/, "The Programs tab lists"],
  [/GET \/ops lists/, "The Ops tab lists"],
  [/, or PUT \/variables\/\S+$/, ", or drop a file on this page"],
  [/PUT \/variables\/\S+ replaces/, "Storing a file under its name replaces"],
  [/with PUT \/tables\/NAME/, "as a table"],
  [/with PUT \/variables\/NAME/, "as a tensor"],
  [/which a GET may not: run it with POST/, "which a watch may not: press Run"],
  [/give it a value in "feed"/, "fill in its field"],
  [/declare (its|the) charset in Content-Type/, "give its charset under Options"],
];

/** @param {string} detail of a problem */
export const inPageTerms = (detail) =>
  IN_THE_PAGE.reduce((text, [advice, instead]) => text.replace(advice, instead), detail);

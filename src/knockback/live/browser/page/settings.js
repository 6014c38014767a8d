// The player's preferences, which the browser keeps from one visit to the next.

const form = document.getElementById("settings");
const fields = [...form.elements].filter((field) => field.name);
const property = (field) => (field.type === "checkbox" ? "checked" : "value");

export const settings = {};

function read() {
  for (const field of fields) settings[field.name] = field[property(field)];
  form.querySelector("output").value = `${settings.sensitivity}%`;
}

const stored = JSON.parse(localStorage.getItem("knockback") ?? "{}");
for (const field of fields) field[property(field)] = stored[field.name] ?? field[property(field)];
read();

form.addEventListener("input", () => {
  read();
  localStorage.setItem("knockback", JSON.stringify(settings));
});

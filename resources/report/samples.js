// The menu of samples, and the links that choose one.

const element = (id) => document.getElementById(id);

function chooseSample(index) {
  const picker = element("sample");
  picker.selectedIndex = index;
  for (const part of document.querySelectorAll("[data-sample]")) part.hidden = +part.dataset.sample !== index;
  for (const name of document.querySelectorAll(".sample-name")) name.textContent = picker.value;
  document.dispatchEvent(new CustomEvent("sample", { detail: index }));
}

element("sample").onchange = ({ target }) => chooseSample(target.selectedIndex);
for (const link of document.querySelectorAll("[data-choose]")) link.onclick = () => chooseSample(+link.dataset.choose);

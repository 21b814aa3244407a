// Keeps the choice of light or dark. It runs before the page is drawn, so that nothing flashes.
{
  const root = document.documentElement;
  if (localStorage.theme) root.dataset.theme = localStorage.theme;
  document.addEventListener("click", (event) => {
    if (event.target.id !== "theme") return;
    const current = root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
    localStorage.theme = root.dataset.theme = current === "dark" ? "light" : "dark";
  });
}

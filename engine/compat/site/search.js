// Shows the servers that have every word of the search, and the chosen status.
{
  const find = document.getElementById("find");
  const [search, status, count] = find.children;
  const servers = [...document.querySelectorAll(".server")].map((row) => ({ row, text: row.textContent.toLowerCase() }));
  const filter = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    for (const { row, text } of servers) {
      row.hidden = !words.every((word) => text.includes(word)) || (status.value !== "" && row.dataset.status !== status.value);
    }
    count.textContent = `${servers.filter(({ row }) => !row.hidden).length} of ${servers.length}`;
  };
  find.hidden = false;
  find.addEventListener("input", filter);
  filter();
}

// The widgets that a page shows on top, with their boxes as fractions of the screen.
(() => {
  const view = visualViewport;
  const nodes = [];
  for (const element of document.body?.querySelectorAll('*') ?? []) {
    const isField = element.matches('input, textarea, select');
    const own = [...element.childNodes].filter(child => child.nodeType === Node.TEXT_NODE);
    const hidesValue = ['password', 'checkbox', 'radio'].includes(element.type);
    const value = () => (hidesValue ? '' : element.value) || element.placeholder || '';
    const text = (isField ? value() : own.map(child => child.data).join(' ')).trim();
    const description = element.ariaLabel || element.title || element.alt || element.placeholder || element.name || '';
    const clickable = isField || element.matches('a[href], button, label, [onclick], [role=button]');
    if (!text && !description && !clickable) continue;
    const box = element.getBoundingClientRect();
    const top = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
    if (!box.width || !box.height || !top || !(element.contains(top) || top.contains(element))) continue;
    const across = x => (x - view.offsetLeft) / view.width;
    const down = y => (y - view.offsetTop) / view.height;
    const edges = [across(box.left), down(box.top), across(box.right), down(box.bottom)];
    nodes.push([edges, text, description, element.getAttribute('id') ?? '', element.localName, clickable]);
  }
  return nodes;
})()

"""Reads a 64-bit little-endian ELF file into its records."""

import struct
from collections import namedtuple

Header = namedtuple("Header", "ident type machine version entry phoff shoff flags ehsize phentsize phnum shentsize "
                              "shnum shstrndx")
Segment = namedtuple("Segment", "type flags offset address physical_address file_size size alignment")
Section = namedtuple("Section", "name type flags address offset size link info alignment entry_size")
Symbol = namedtuple("Symbol", "name binding type visibility section value size")
Relocation = namedtuple("Relocation", "address type symbol addend")

PT_LOAD, PT_GNU_RELRO = 1, 0x6474E552
SHT_NOBITS, SHF_ALLOC = 8, 2
STB_LOCAL = 0
DT_GNU_HASH = 0x6FFFFEF5
R_ABS64, R_RELATIVE64 = 3, 13


def sysv_hash(name):
    value = 0
    for byte in name.encode():
        value = (value << 4) + byte & 0xFFFFFFFF
        top = value & 0xF0000000
        value = (value ^ top >> 24) & ~top
    return value


class Elf:
    """Sections and symbols are given by name wherever the file has their number."""

    def __init__(self, data):
        self.data = data
        self.header = header = Header(*struct.unpack_from("<16sHHIQQQIHHHHHH", data))
        self.segments = [Segment(*struct.unpack_from("<IIQQQQQQ", data, header.phoff + 56 * i))
                         for i in range(header.phnum)]
        rows = [Section(*struct.unpack_from("<IIQQQQIIQQ", data, header.shoff + 64 * i)) for i in range(header.shnum)]
        self.names = [self.string(rows[header.shstrndx], row.name) for row in rows]
        self.sections = {name: row._replace(name=name, link=self.names[row.link])
                         for name, row in zip(self.names, rows)}

    def string(self, table, index):
        return self.data[table.offset + index:].split(b"\0", 1)[0].decode()

    def contents(self, name):
        section = self.sections.get(name)
        return self.data[section.offset:section.offset + section.size] if section else b""

    def loads(self):
        return [segment for segment in self.segments if segment.type == PT_LOAD]

    def allocated(self):
        return [section for section in self.sections.values() if section.flags & SHF_ALLOC]

    def symbols(self, table):
        names = self.sections[self.sections[table].link]
        return [Symbol(self.string(names, name), info >> 4, info & 15, other, self.names[section], value, size)
                for name, info, other, section, value, size in struct.iter_unpack("<IBBHQQ", self.contents(table))]

    def dynamic(self):
        return list(struct.iter_unpack("<QQ", self.contents(".dynamic")))

    def relocations(self):
        symbols = self.symbols(".dynsym")
        return [Relocation(address, kind, symbols[symbol].name, addend)
                for address, kind, symbol, addend in struct.iter_unpack("<QIIq", self.contents(".rela.dyn"))]

    def look_up(self, name):
        """Finds a dynamic symbol as a loader does, through the hash table."""
        buckets, _, *words = (word for (word,) in struct.iter_unpack("<I", self.contents(".hash")))
        symbols = self.symbols(".dynsym")
        index = words[sysv_hash(name) % buckets]
        while index != 0 and symbols[index].name != name:
            index = words[buckets + index]
        return symbols[index] if index != 0 else None

    def image(self):
        """The memory that loading gives, before relocation."""
        image = bytearray(self.loads()[-1].address + self.loads()[-1].size)
        for load in self.loads():
            image[load.address:load.address + load.file_size] = self.data[load.offset:load.offset + load.file_size]
        return image

    def place(self, address):
        """An address as a section and an offset."""
        return next((s.name, address - s.address) for s in self.allocated() if 0 <= address - s.address < s.size)

/* Takes the static libraries' constructors out of start-up; late_start.c runs them. */
SECTIONS
{
    .late_constructors : {
        late_constructors_start = .;
        KEEP(*libstdc++.a:*(.init_array))
        KEEP(*libSPIRV-Tools*.a:*(.init_array))
        KEEP(*libnettle.a:*(.init_array))
        late_constructors_end = .;
    }
}
INSERT BEFORE .init_array;
